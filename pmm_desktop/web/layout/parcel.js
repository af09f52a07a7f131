// Packs a layout job for the worker. Its springs go as one array of numbers, which is copied many times as fast.

/** @import { Job } from "./simulation.js" */
/** @typedef {Omit<Job, "springs"> & {springs: Float64Array}} Parcel */

/**
 * @param {Job} job
 * @returns {Parcel}
 */
export function pack(job) {
  const springs = new Float64Array(job.springs.length * 3);
  job.springs.forEach(({ source, target, strength }, at) => {
    springs[3 * at] = source;
    springs[3 * at + 1] = target;
    springs[3 * at + 2] = strength;
  });
  return { ...job, springs };
}

/**
 * @param {Parcel} parcel
 * @returns {Job}
 */
export function unpack(parcel) {
  const numbers = parcel.springs;
  const springs = [];
  for (let at = 0; at < numbers.length; at += 3) {
    springs.push({ source: numbers[at] | 0, target: numbers[at + 1] | 0, strength: numbers[at + 2] });
  }
  return { ...parcel, springs };
}
