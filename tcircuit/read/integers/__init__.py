"""A Python function on integers. It is called once on `symbols`, whose `trace` then becomes bits (`lowering`)."""
