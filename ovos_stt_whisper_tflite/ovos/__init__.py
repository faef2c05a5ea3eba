"""What OVOS loads. It imports every installed plugin, chosen or not, so `stt` and `detector`
stay light, and bring in the rest only when they are made."""
