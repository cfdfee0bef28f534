"""The optional language model. Nothing here runs unless `model_backend` is set."""
