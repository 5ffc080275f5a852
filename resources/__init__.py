"""Files that ship with the product, installed as cropyield_resources."""
