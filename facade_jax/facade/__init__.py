"""From a parse to facades: their planes, their elements and their measures."""
