"""The trainer behind train.py, generations.py and train_effort.py: self-play, the networks in JAX, and the gate."""
