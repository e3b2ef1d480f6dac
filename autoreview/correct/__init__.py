"""The noisy-channel corrector: how the recogniser mishears, and what was most likely said."""
