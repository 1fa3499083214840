"""Whole commands with the default model, whose base must be cached or downloadable."""

import pipelines

CASES = {
    "predict_12_megapixels": "pipeline.surveys:predict_12_megapixels",
    "survey_200": "pipeline.surveys:survey_200",
}

if __name__ == "__main__":
    pipelines.main(__doc__, CASES)
