fraud:
  url: http://127.0.0.1:9100

checkgate:
  guards:
    fraud:
      sla: 400ms
