"""The command line: parse, call, show. Commands import what they need late, so that --help is quick."""
