// Arithmetic that gives what Python's does, to the last digit.

/** As Python's `round`, which takes an exact half to the even side. */
export function rounded(value, digits) {
  if (value === null) return null;
  if (Math.abs(value * 2 ** (digits + 1)) % 2 !== 1) return Number(value.toFixed(digits));
  return (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits;
}

export const ratio = (part, whole) => (whole ? rounded(part / whole, 4) : null);

export function median(values) {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
