"""`sistem-vaka`: measures a code reviewer on twin changes, one faulty and one correct."""
