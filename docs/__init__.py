"""The manual, installed as cropyield_docs so that Help works offline."""
