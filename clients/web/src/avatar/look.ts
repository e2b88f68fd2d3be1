// What a character's `figure` leaves open is filled in by its place in the cast, so that no two look alike.
import type { FigureSettings } from "../../../js/src/messages.js";
import { at } from "./curves";

export type Look = Required<Omit<FigureSettings, "variant">>;

type Colours = Pick<Look, "skin" | "hair" | "eyes" | "top" | "trousers">;
type Style = Pick<Look, "hairstyle" | "beard" | "clothes">;

/** Tops stay far from the skin in hue and tone, because gestures are read against them. */
const COLOURS: readonly Colours[] = [
  { skin: "#efbb9f", hair: "#5f3220", eyes: "#6e4020", top: "#1d7079", trousers: "#333d5c" },
  { skin: "#9c6446", hair: "#241a1a", eyes: "#53301a", top: "#a08fd8", trousers: "#39506b" },
  { skin: "#f3c7ae", hair: "#a8502a", eyes: "#4d8455", top: "#4a7040", trousers: "#4a4441" },
  { skin: "#dfae86", hair: "#1f1c24", eyes: "#4f301c", top: "#9c2f45", trousers: "#30323b" },
  { skin: "#f0c2a6", hair: "#c4995a", eyes: "#4a7fae", top: "#35508f", trousers: "#54423a" },
  { skin: "#bd8560", hair: "#37241c", eyes: "#6b4a1f", top: "#7fb3a0", trousers: "#2c3038" },
  { skin: "#e8b79b", hair: "#9a9894", eyes: "#5d7586", top: "#4b4f5a", trousers: "#6b6153" },
  { skin: "#7a4b34", hair: "#1a1515", eyes: "#422616", top: "#d9a441", trousers: "#3b3f46" },
];

/** Five against the eight sets of colours, so that a look recurs only after forty. */
const STYLES: Record<Look["body"], readonly Style[]> = {
  woman: [
    { hairstyle: "bun", beard: "none", clothes: "blouse" },
    { hairstyle: "bob", beard: "none", clothes: "sweater" },
    { hairstyle: "ponytail", beard: "none", clothes: "shirt" },
    { hairstyle: "bob", beard: "none", clothes: "blouse" },
    { hairstyle: "short", beard: "none", clothes: "sweater" },
  ],
  man: [
    { hairstyle: "short", beard: "none", clothes: "shirt" },
    { hairstyle: "cropped", beard: "full", clothes: "shirt" },
    { hairstyle: "short", beard: "full", clothes: "sweater" },
    { hairstyle: "short", beard: "none", clothes: "tie" },
    { hairstyle: "cropped", beard: "stubble", clothes: "sweater" },
  ],
};

export function lookOf({ variant = 0, body = "woman", ...chosen }: FigureSettings = {}): Look {
  const styles = STYLES[body];
  return { body, ...at(COLOURS, variant % COLOURS.length), ...at(styles, variant % styles.length), ...chosen };
}
