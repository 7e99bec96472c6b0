# Reported in every verdict, beside a hash of all rule files.
version: "1.0"
