"""The solver as WebAssembly: a module for apps, and the whole page as a static site."""
