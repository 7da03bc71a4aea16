"""CMEs and radio bursts: merging their reports, and linking them to flares."""
