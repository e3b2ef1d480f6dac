from django.urls import path

from reviewer.views import approval, dashboard, figure_rows, guide, recognition

urlpatterns = [
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("dashboard/report/", dashboard.quality_report, name="quality_report"),
    path("dashboard/rows/", figure_rows.figure_rows, name="figure_rows"),
    path("recognition/", recognition.recognition, name="recognition"),
    path("approval/", approval.controls, name="approval"),
    path("approval/switch/", approval.switch, name="switch"),
    path("approval/send-back/", approval.send_back, name="send_back"),
    path("approval/send-back/count/", approval.send_back_count, name="send_back_count"),
    path("alerts/<int:pk>/dismiss/", approval.alert_dismiss, name="alert_dismiss"),
    path("setup/", guide.setup, name="setup"),
]
