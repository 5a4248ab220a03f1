export declare function fd_read(stream: i32, buffers: usize, count: i32, sizeRead: usize): i32;
