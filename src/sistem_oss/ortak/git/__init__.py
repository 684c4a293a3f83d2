"""The only code that talks to git. `call` starts it; the other modules ask it things."""
