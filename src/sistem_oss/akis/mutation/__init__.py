"""`--mutasyon`: whether any test notices when a part of the change is undone or broken."""
