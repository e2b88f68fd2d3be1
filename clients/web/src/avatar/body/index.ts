import type * as THREE from "three";
import { Builder } from "../builder";
import { addHands } from "./hands";
import { addCollar, addNeck } from "./neck";
import { addShoes } from "./shoes";
import { addSweater } from "./sweater";
import { addTrousers } from "./trousers";

export function buildBody(): THREE.BufferGeometry {
  const builder = new Builder();
  addNeck(builder);
  addCollar(builder);
  addSweater(builder);
  addHands(builder);
  addTrousers(builder);
  addShoes(builder);
  return builder.build();
}
