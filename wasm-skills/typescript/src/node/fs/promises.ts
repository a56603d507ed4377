import type { Buffer, Encoding } from "../buffer";
import * as fs from "../fs";

export { constants } from "../fs";

/** Takes a way to find the function, as the two modules import each other. */
function promised<Args extends unknown[], Result>(sync: () => (...args: Args) => Result): (...args: Args) => Promise<Result> {
  return async (...args) => sync()(...args);
}

export const access = promised(() => fs.accessSync);
export const appendFile = promised(() => fs.appendFileSync);
export const copyFile = promised(() => fs.copyFileSync);
export const lstat = promised<[path: fs.PathLike], fs.Stats>(() => fs.lstatSync);
export const mkdir = promised(() => fs.mkdirSync);
export const mkdtemp = promised(() => fs.mkdtempSync);
export const readlink = promised(() => fs.readlinkSync);
export const rename = promised(() => fs.renameSync);
export const rm = promised(() => fs.rmSync);
export const rmdir = promised(() => fs.rmdirSync);
export const stat = promised<[path: fs.PathLike], fs.Stats>(() => fs.statSync);
export const unlink = promised(() => fs.unlinkSync);
export const writeFile = promised(() => fs.writeFileSync);

export const readFile = promised(() => fs.readFileSync) as {
  (path: fs.PathLike, options: Encoding | { encoding: Encoding }): Promise<string>;
  (path: fs.PathLike): Promise<Buffer>;
};

export const readdir = promised(() => fs.readdirSync) as {
  (path: fs.PathLike, options: { withFileTypes: true; recursive?: boolean }): Promise<fs.Dirent[]>;
  (path: fs.PathLike, options?: { withFileTypes?: false; recursive?: boolean }): Promise<string[]>;
};
