"""How a formula is laid out: tokens become chains of sides, and nested items with no meaning yet."""
