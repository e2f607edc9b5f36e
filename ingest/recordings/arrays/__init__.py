"""Episodes stored as named arrays: HDF5, Zarr and `.npz`."""
