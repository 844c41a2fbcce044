"""The pictures of the room: a first-person view beside a view from above."""
