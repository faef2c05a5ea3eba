"""The encoder on LiteRT's GPU accelerator."""
