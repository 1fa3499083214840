"""City models as input: CityJSON and CityGML, and the outlines and heights that they hold."""
