import type * as THREE from "three";
import { Builder } from "../builder";
import type { Look } from "../look";
import { POINTED_COLLAR, ROUND_COLLAR, addCollar, addCrewNeck, addPlacket, addTie } from "./collar";
import { addHands } from "./hands";
import { MEASURES } from "./measures";
import { addNeck } from "./neck";
import { addShoes } from "./shoes";
import { addHem, addTop, shapeTop, type Top } from "./top";
import { addTrousers } from "./trousers";

const TRIMMINGS: Record<Look["clothes"], (builder: Builder, top: Top) => void> = {
  blouse(builder, top) {
    addCollar(builder, top, ROUND_COLLAR, "linen");
    addPlacket(builder, top, "gold");
  },
  shirt(builder, top) {
    addCollar(builder, top, POINTED_COLLAR, "trim");
    addPlacket(builder, top, "linen");
  },
  tie(builder, top) {
    addCollar(builder, top, POINTED_COLLAR, "trim");
    addTie(builder, top);
  },
  sweater(builder, top) {
    addCrewNeck(builder, top);
    addHem(builder, top.measures);
  },
};

export function buildBody({ body, clothes }: Look): THREE.BufferGeometry {
  const [builder, measures] = [new Builder(), MEASURES[body]];
  const top = shapeTop(clothes === "sweater" ? { ...measures, gathers: 0 } : measures);
  addNeck(builder, measures);
  TRIMMINGS[clothes](builder, top);
  addTop(builder, top, clothes === "blouse" ? "linen" : "trim");
  addHands(builder);
  addTrousers(builder, measures, clothes !== "sweater");
  addShoes(builder, measures.showsAnkles);
  return builder.build();
}
