"""One module for each way to reach a model, and the parts that they share."""
