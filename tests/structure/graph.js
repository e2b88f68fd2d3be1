// Directed graphs, as a Map from each node to a Map from its successors to why they are such.

export function graphOf(edges) {
  const graph = new Map();
  for (const [from, to, why] of edges) if (from !== to) graph.set(from, (graph.get(from) ?? new Map()).set(to, why));
  return graph;
}

/** The shortest way from `start` back to itself, or undefined. */
function circleThrough(graph, start) {
  const ways = new Map([[start, [start]]]);
  for (const [node, way] of ways)
    for (const next of graph.get(node)?.keys() ?? []) {
      if (next === start) return way;
      if (!ways.has(next)) ways.set(next, [...way, next]);
    }
  return undefined;
}

/** For every node that lies on a circle, the shortest one; each once, as "a -(why)-> b -(why)-> a". */
export function circlesOf(graph) {
  const circles = new Map();
  for (const start of [...graph.keys()].sort()) {
    const way = circleThrough(graph, start);
    const steps = way?.map((node, i) => `${node} -(${graph.get(node).get(way[i + 1] ?? start)})-> `);
    if (steps) circles.set([...way].sort().join(), steps.join("") + start);
  }
  return [...circles.values()];
}
