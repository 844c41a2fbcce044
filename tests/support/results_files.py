"""One small results file, as CSV and as JSON Lines."""

import json

HEADER = "player,level,seed,score"

CLEAN = f"{HEADER}\nJev,one,1,0.85\nrule,one,1,0.5\nJev,one,2,1\nrule,one,2,0\nJev,two,1,0.07\nrule,two,1,1\n"

AS_JSON = "\n".join(
    json.dumps({"Score": float(score), "seed": int(seed), "level": level, "player": player, "more": [1]})
    for player, level, seed, score in (line.split(",") for line in CLEAN.splitlines()[1:])
)
