// A Node program that asks a decision model whether to roll again. It knows nothing of playproof.
//
// playproof audit "program:node examples/dice.mjs {seed}"

let state = Number(process.argv[2]) + 1;

function roll() {
  state = (Math.imul(state ^ (state >>> 15), 2246822519) + 374761393) >>> 0;
  return 1 + Math.floor((state / 2 ** 32) * 6);
}

async function rollsAgain(pot, roundsLeft) {
  const instructions = "Rolling again is worth it. A roll adds to the pot, but a one empties it.";
  const response = await fetch(`${process.env.TYPESAFE_BASE_URL}/v1/systemone`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.TYPESAFE_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({
      model: "jev-latest",
      state: { pot, rounds_left: roundsLeft },
      questions: { again: { type: "noul", instructions } },
    }),
  });
  if (!response.ok) throw new Error(`the model answered with status ${response.status}`);
  return (await response.json()).answers.again.noul > 0.5;
}

let score = 0;
for (let roundsLeft = 8; roundsLeft > 0; roundsLeft--) {
  let pot = 2;
  while (pot > 0 && (await rollsAgain(pot, roundsLeft))) {
    const face = roll();
    pot = face === 1 ? 0 : pot + face;
  }
  score += pot;
}
console.log(JSON.stringify({ score }));
