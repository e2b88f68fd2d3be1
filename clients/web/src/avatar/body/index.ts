import type * as THREE from "three";
import { Builder } from "../builder";
import { addHands } from "./hands";
import { addCollar } from "./collar";
import { addNeck } from "./neck";
import { addShoes } from "./shoes";
import { addBlouse } from "./blouse";
import { addTrousers } from "./trousers";

export function buildBody(): THREE.BufferGeometry {
  const builder = new Builder();
  addNeck(builder);
  addCollar(builder);
  addBlouse(builder);
  addHands(builder);
  addTrousers(builder);
  addShoes(builder);
  return builder.build();
}
