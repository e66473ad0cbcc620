"""A loaded model: skeleton, clips and surface, and the sampler that poses them."""
