"""The main and auxiliary trees, their windows and the P_k rule."""
