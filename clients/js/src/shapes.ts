/** Applies frames' weights by the protocol's rule: a shape that stops being driven is zeroed once, then left alone. */
export class ShapeDriver {
  private driven: Record<string, number> = {};

  constructor(private readonly setWeight: (shape: string, weight: number) => void) {}

  apply(weights: Record<string, number>): void {
    for (const shape of Object.keys(this.driven)) {
      if (!Object.hasOwn(weights, shape)) this.setWeight(shape, 0);
    }
    for (const [shape, weight] of Object.entries(weights)) this.setWeight(shape, weight);
    this.driven = weights;
  }
}
