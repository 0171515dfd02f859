/** Something wrong in a spreadsheet, and where. */
export interface Mistake {
  line: number;
  column: string | null;
  detail: string;
}
