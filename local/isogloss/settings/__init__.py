"""What all settings have in common. Their defaults stand once, in conf/."""

from collections.abc import Callable, Mapping
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from isogloss.errors import IsoglossError

type KeyPath = tuple[str, ...]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return value.replace(",", " ").split()
    return [value] if isinstance(value, int | float) else value


type Fraction = Annotated[float, Field(ge=0, le=1)]
type Listed[T] = Annotated[list[T], BeforeValidator(_as_list)]
"""A list, which may also be written `a,b` as on the command line."""
type Several[T] = Annotated[list[T], BeforeValidator(_as_list), Field(min_length=1)]


def validated[T](kind: type[T], values: object, origin: Callable[[KeyPath], str], prefix: KeyPath = ()) -> T:
    """`origin` says where a setting was written, for the error message. `prefix` is the key of `values`."""
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        problem = error.errors()[0]
        path, level = list(prefix), values
        for key in problem["loc"]:
            if isinstance(level, Mapping) and isinstance(key, str):
                path.append(key)
                level = level.get(key, ())
        message = problem["msg"].removeprefix("Value error, ")
        shown = "missing" if problem["type"] == "missing" else repr(level)
        raise IsoglossError(f"{origin(tuple(path))}: {'.'.join(path)} is {shown}. {message}.") from error
