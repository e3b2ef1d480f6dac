# Example alert rules for Prometheus; see monitoring.md. The job is the one in that page's scrape_configs.
groups:
  - name: autoreview
    rules:
      - alert: AutoReviewDown
        expr: up{job="autoreview"} == 0 or autoreview_job_queue_up == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The app, its database or its job queue does not answer."}
      - alert: AutoReviewApprovalPaused
        expr: autoreview_approval_paused == 1
        labels: {severity: critical}
        annotations: {summary: "Audits broke the precision promise, so every value goes to review."}
      - alert: AutoReviewValuesOverdue
        expr: autoreview_overdue_values > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} values are past their due time."}
      - alert: AutoReviewQueueGrowing
        expr: autoreview_waiting_values > 1000 and delta(autoreview_waiting_values[2h]) > 0
        for: 2h
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} values wait for review, and the queue is growing."}
      - alert: AutoReviewScoringDelayed
        expr: autoreview_scoring_delay_seconds > 600
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "A call has waited {{ $value | humanizeDuration }} to be scored."}
      - alert: AutoReviewSettledShareFell
        expr: >
          autoreview_auto_settled_ratio{days="1"} < ignoring (days) 0.75 * autoreview_auto_settled_ratio{days="30"}
          and autoreview_scored_values{days="1"} >= 500
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Today the model has settled only {{ $value | humanizePercentage }} of the values."}
      - alert: AutoReviewNoAudits
        expr: >
          autoreview_audited_values{days="7"} == 0 and autoreview_scored_values{days="7"} >= 5000
          and ignoring (days) autoreview_approval_on == 1
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "No audit of this week's calls has been reviewed, so nothing checks the promise."}
      - alert: AutoReviewDeliveriesFailing
        expr: autoreview_failed_deliveries > 0 or autoreview_delivery_delay_seconds > 3600
        labels: {severity: critical}
        annotations: {summary: "Results are not reaching a webhook."}
      - alert: AutoReviewClockStopped
        expr: autoreview_tallies_age_seconds > 900
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The clock in serve has stopped, and with it the audits' test and the app's own alerts."}
