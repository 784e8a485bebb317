"""The vocabulary: values, linear maps, node declarations and what solvers see."""
