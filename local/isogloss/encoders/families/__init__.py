"""One module for each family of encoders. loading.py has the table of them."""
