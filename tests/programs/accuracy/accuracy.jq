# How close two LOCALITY objects of the JSON report are.

def steady: .regions[] | select(.name == "steady") | .memory;

def bins: . as $memory | [range(40) | $memory.reuse[.] // 0] + [.beyond];

# One less half the L1 distance between two histograms from bin $from on, each normalised.
def likeness($other; $from):
  [bins, ($other | bins) | .[$from:] | add as $sum | map(if $sum > 0 then . / $sum else 0 end)]
  | 1 - (transpose | map(.[0] - .[1] | fabs) | add) / 2;

def accuracy($exact): likeness($exact; 0);

# Of the accesses that miss in 32 KiB; null if there are next to none.
def far_accuracy($exact):
  if ($exact | bins | .[10:] | add) > 1e-4 then likeness($exact; 10) else null end;
