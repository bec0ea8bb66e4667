R"json(
{
  "brokersim_profile": 1,
  "parameters": {
    "answer": 20.302,
    "first_kib": 5.491,
    "transient_per_message": 14.755,
    "transient_per_kib": 1.21,
    "transient_per_confirm": 7.892,
    "transient_pause": 1764.552,
    "transient_pause_share": 0.312,
    "stored_per_confirm": 3.11,
    "stored_pause": 952.197,
    "stored_pause_share": 0.14,
    "persistent_per_message": 15.034,
    "persistent_per_kib": 1.728,
    "persistent_flush": 164.778,
    "persistent_large_flush": 72.544,
    "quorum_per_message": 10.819,
    "quorum_per_kib": 1.541,
    "quorum_flush": 304.429,
    "quorum_flush_per_message": 11.564,
    "quorum_flush_per_kib": 3.791,
    "quorum_ack_flush": 252.871,
    "classic_per_delivery": 22.178,
    "classic_delivery_per_kib": 2.153,
    "quorum_per_delivery": 18.352,
    "quorum_delivery_per_kib": 1.0,
    "auto_ack_ratio": 0.597,
    "pass_through_ratio": 0.533,
    "overlap_ratio": 0.534,
    "parallelism": 1.547,
    "fan_out_ratio": 0.4
  },
  "fitted_range": {
    "rtt_ms": {
      "min": 0.036,
      "max": 5.298
    },
    "fsync_ms": {
      "min": 0.0,
      "max": 2.0
    },
    "size_bytes": {
      "min": 100.0,
      "max": 16384.0
    },
    "window": {
      "min": 0.0,
      "max": 1000.0
    },
    "clients": {
      "min": 1.0,
      "max": 8.0
    },
    "queues": {
      "min": 1.0,
      "max": 8.0
    },
    "fan_out": {
      "min": 1.0,
      "max": 4.0
    },
    "activities": [
      "transient publishes",
      "persistent publishes",
      "quorum publishes",
      "classic deliveries",
      "quorum deliveries"
    ]
  },
  "throughput_error": {
    "median": 0.053,
    "p90": 0.157
  }
}
)json"
