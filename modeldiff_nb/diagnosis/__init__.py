"""What broke, and since when: a finding's suspect and onset, and the inputs that changed."""
