// What live.js uses of the library that package morph supplies.
export const Idiomorph: {
  morph(
    old: Element,
    fresh: Element,
    options: { callbacks: { beforeNodeMorphed(old: Node): boolean; beforeAttributeUpdated(name: string): boolean } },
  ): void;
};
