// The kind of survey that this page shows.

import { data } from "report/data.js";
import facades from "report/facades.js";
import walls from "report/walls.js";

export const isDistrict = data.kind === "district";
export const survey = isDistrict ? walls : facades;
