// AssemblyScript imports these from the module that has this file's name. docs/abi.md describes them.

export declare function start(name: usize, nameSize: i32, args: usize, argsSize: i32): u32;
export declare function call(name: usize, nameSize: i32, args: usize, argsSize: i32): i32;
export declare function wait(): i32;
export declare function read(into: usize): void;
