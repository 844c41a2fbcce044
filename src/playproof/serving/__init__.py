"""The server side of the decision protocols, which `serve` and the endpoint of a program share."""
