package dev.kgres.core.hardware;

/** An RDMA adapter: its name, such as mlx5_0, and its file, such as /dev/infiniband/uverbs0. */
public record Nic(String name, String file, Attachment attachment) {}
