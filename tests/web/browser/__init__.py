"""A package, so that its browsers close when its tests are done."""
