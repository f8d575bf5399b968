/** Each choice of each parameter, with every optional one both set and unset. */
export function combinationsOf(parameters) {
  const samples = { text: "it's", texts: ["it's", 'b'], name: 'a "b"', count: 3, duration: '90m' };
  return Object.entries(parameters).reduce(
    (combinations, [name, { type, required }]) => {
      const values = [...(Array.isArray(type) ? type : [samples[type]]), ...(required ? [] : [undefined])];
      return combinations.flatMap((others) => values.map((value) => ({ ...others, [name]: value })));
    },
    [{}],
  );
}
