"""The built-in models, installed as cropyield_plugins."""
