"""Print scikit-learn's TF-IDF cosine of each query with each passage, given their tokens as JSON on stdin."""

import json
import sys

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

tokens = json.load(sys.stdin)
vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True)
passages = vectorizer.fit_transform(tokens["passages"])
queries = vectorizer.transform(tokens["queries"])
print(json.dumps(cosine_similarity(queries, passages).tolist()))
