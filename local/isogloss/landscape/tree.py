"""The dendrogram, and how often each of its branches recurs when speakers are resampled."""

from collections import Counter

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from isogloss.landscape.results import Tree


def cluster(distances: np.ndarray, names: list[str]) -> Tree:
    """Average linkage. `distances` holds the sample's matrix, then its replicates."""
    merges = [linkage(squareform(matrix, checks=False), "average") for matrix in distances]
    recurrences = Counter(branch for replicate in merges[1:] for branch in _distinct_branches(replicate))
    return {
        "linkage": merges[0].tolist(),
        "branches": [
            {"varieties": [names[k] for k in sorted(branch)], "support": recurrences[branch] / (len(merges) - 1)}
            for branch in _branches(merges[0])
        ],
    }


def newick(tree: Tree, names: list[str]) -> str:
    """Two leaves lie as far apart along the tree as their merge is high. Inner labels give the support in per cent."""
    nodes = [("'{}'".format(name.replace("'", "''")), 0.0) for name in names]
    for (*children, height, _), branch in zip(tree["linkage"], tree["branches"], strict=True):
        parts = [f"{text}:{(height - below) / 2:.6g}" for text, below in (nodes[int(child)] for child in children)]
        nodes.append((f"({','.join(parts)}){100 * branch['support']:.0f}", height))
    return f"{nodes[-1][0]};\n"


def _distinct_branches(merges: np.ndarray) -> list[frozenset[int]]:
    """Without those that merge again at the same height, which only the order of the leaves has made."""
    leaves, branches = len(merges) + 1, _branches(merges)
    inner = [(int(child) - leaves, height) for *children, height, _ in merges for child in children if child >= leaves]
    return [branches[-1], *(branches[child] for child, height in inner if merges[child, 2] < height)]


def _branches(merges: np.ndarray) -> list[frozenset[int]]:
    """The leaves under each merge."""
    nodes = [frozenset([leaf]) for leaf in range(len(merges) + 1)]
    for left, right in merges[:, :2].astype(int):
        nodes.append(nodes[left] | nodes[right])
    return nodes[len(merges) + 1 :]
