"""Getting bytes from upstreams: HTTP, the Hugging Face Hub and local files."""
