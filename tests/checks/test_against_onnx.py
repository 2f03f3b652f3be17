"""Is a real export the same model?"""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

import modeldiff_nb as md

from ..cases import features, quick


@pytest.mark.filterwarnings("ignore")  # The converter's own.
def test_an_export_matches_until_its_input_is_prepared_otherwise():
    import onnxruntime
    from skl2onnx import to_onnx

    X = features()[["age", "score"]].astype(np.float32)
    prepared = X.fillna(0).to_numpy()
    forest = RandomForestRegressor(5, max_depth=5, random_state=0).fit(
        prepared, prepared @ [0.1, 1]
    )
    session = onnxruntime.InferenceSession(to_onnx(forest, prepared[:1]).SerializeToString())

    def compare(filler):
        (exported,) = session.run(None, {"X": X.fillna(filler).to_numpy()})
        return md.compare(
            forest.predict(prepared), exported, X, metric="mismatch_rate:1e-5", config=quick()
        )

    assert compare(0).overall_status == "pass"
    assert compare(-3).regions(significant_only=True)[0].description == "score is missing"
